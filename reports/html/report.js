// Filters the list of findings and colours shaders. The pages read without it. It only ever moves
// text between nodes, so nothing from the database can become markup.
'use strict';

// The choices live in the address after '#', so a filtered list can be bookmarked.
function enableFilters(form, table, moreButton) {
  const rows = Array.from(table.tBodies[0].rows);
  const pageSize = Number(table.dataset.page);
  const fields = ['state', 'verdict', 'target', 'text'].map((name) => form.elements[name]);
  let limit = pageSize;

  function apply() {
    const [state, verdict, target, text] = fields.map((field) => field.value.toLowerCase());
    let matches = 0;
    for (const row of rows) {
      const wanted = (!state || row.dataset.state === state) &&
          (!verdict || row.dataset.verdict === verdict) &&
          (!target || row.dataset.target.split(' ').includes(target)) &&
          (!text || row.textContent.toLowerCase().includes(text));
      const hidden = !wanted || ++matches > limit;
      if (row.hidden !== hidden) row.hidden = hidden;
    }
    form.elements.count.value = `${matches} of ${rows.length}`;
    moreButton.hidden = matches <= limit;
  }

  function readAddress() {
    const choices = new URLSearchParams(location.hash.slice(1));
    for (const field of fields) field.value = choices.get(field.name) ?? '';
    apply();
  }

  form.addEventListener('input', () => {
    const chosen = fields.filter((field) => field.value).map((field) => [field.name, field.value]);
    history.replaceState(null, '', `#${new URLSearchParams(chosen)}`);
    limit = pageSize;
    apply();
  });
  form.addEventListener('submit', (event) => event.preventDefault());
  moreButton.addEventListener('click', () => {
    limit *= 4;
    apply();
  });
  addEventListener('hashchange', readAddress);
  readAddress();
}

// Each group's name is the class of what it matches.
const grammars = {
  spirv: /(?<comment>;.*)|(?<string>"(?:\\.|[^"\\])*")|(?<name>%\w+)|(?<keyword>\bOp\w+)|(?<literal>-?\b\d[\w.+-]*)/g,
  glsl: new RegExp([
    /(?<comment>\/\/.*|^\s*#.*)/,
    /(?<keyword>\b(?:if|else|for|while|do|switch|case|default|break|continue|return|discard|demote|struct|layout|in|out|inout|const|uniform|buffer|shared|readonly|writeonly|flat|precise|precision|(?:low|medium|high)p)\b)/,
    /(?<name>\b(?:void|bool|u?int(?:\d+_t)?|float(?:\d+_t)?|double|(?:[biud]|[iuf]\d+)?(?:vec\d|mat\d(?:x\d)?))\b)/,
    /(?<literal>\b(?:\d[\w.]*|true|false)\b)/,
  ].map((part) => part.source).join('|'), 'g'),
};

function colourLine(line, grammar) {
  const text = line.textContent;
  const pieces = [];
  let done = 0;
  for (const match of text.matchAll(grammar)) {
    const token = document.createElement('i');
    token.className = Object.keys(match.groups).find((name) => match.groups[name]);
    token.textContent = match[0];
    pieces.push(text.slice(done, match.index), token);
    done = match.index + match[0].length;
  }
  line.replaceChildren(...pieces, text.slice(done));
}

const filters = document.getElementById('filters');
if (filters) {
  enableFilters(filters, document.getElementById('findings'), document.getElementById('more'));
}
for (const code of document.querySelectorAll('pre.code')) {
  for (const line of code.children) colourLine(line, grammars[code.dataset.language]);
  const fault = code.querySelector('.fault');
  if (fault) code.scrollTop = fault.offsetTop - code.clientHeight / 2;
}
