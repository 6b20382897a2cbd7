# The report's style sheet and script are compiled in, as lists of bytes.
foreach(asset report.css report.js)
  set(path ${CMAKE_CURRENT_LIST_DIR}/html/${asset})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  file(CONFIGURE OUTPUT generated/${asset}.inc CONTENT "${bytes}\n")
endforeach()
