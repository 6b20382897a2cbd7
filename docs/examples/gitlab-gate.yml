# Gates merge requests to Mesa's lavapipe against a file of known failures. Include it from
# .gitlab-ci.yml. The job `build` leaves the driver and its manifest in install/; the variable
# SHDIFF_DEB_URL says where you keep the package that `./dev package` makes.
shdiff-gate:
  stage: test
  image: debian:12
  needs: [build]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - apt-get update && apt-get install -y curl mesa-vulkan-drivers
    - curl -fsSL "$SHDIFF_DEB_URL" -o shdiff.deb && apt-get install -y ./shdiff.deb
  script:
    - >
      shdiff gate ci/shaders/
      -b vulkan:install/share/vulkan/icd.d/lvp_icd.x86_64.json
      --known ci/shdiff-known.txt -o gate --junit gate/junit.xml
  artifacts:
    when: always
    paths: [gate/]
    reports:
      junit: gate/junit.xml
