
// The step table, and the state of the runtime after the current step.

const chapters = JSON.parse(document.getElementById('data').textContent);
const byId = id => document.getElementById(id);

let finding = null;
// The table row of each listed step, by the step's index.
let rows = new Map();
let cursor = 0;
let selected = null;

function createElement(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function setTextOrHide(id, text) {
  byId(id).textContent = text ?? '';
  byId(id).parentElement.hidden = !text;
}

function openChapter(index) {
  const { headline, details } = chapters[index];
  finding = chapters[index].finding;
  byId('chapters').selectedIndex = index;
  byId('finding').hidden = !finding;
  document.title = `archeck: ${headline}`;
  const verdict = finding ? [createElement('span', 'kind', `${finding.kind}: `), finding.message] : [headline];
  byId('verdict').replaceChildren(...verdict);
  const droppedNote = finding?.dropped ? [`the first ${finding.dropped} steps are not kept, nor what they made`] : [];
  byId('details').textContent =
    (finding ? [headline, ...details, finding.heading, ...droppedNote] : details).join(' · ');
  byId('advice').textContent = finding?.advice ? `Usual fix: ${finding.advice}` : '';
  if (!finding) return;
  byId('explanation-title').textContent = finding.explanation?.[0] ?? '';
  setTextOrHide('explanation', finding.explanation?.[1].join('\n'));
  setTextOrHide('stacks', finding.stacks.map(([title, lines]) => [title, ...lines].join('\n  ')).join('\n'));
  setTextOrHide('history', finding.history);
  byId('source').replaceChildren(...finding.lines.flatMap(([key, text, number, file]) => [
    ...(file ? [createElement('div', '', createElement('b', '', file))] : []),
    Object.assign(createElement('div', '', createElement('span', '', number), text), { id: `line-${key}` }),
  ]));
  cursor = finding.steps.length - 1;
  selected = finding.focus;
  drawSteps();
}

function drawSteps() {
  const showAll = byId('all').checked;
  const lastKey = new Map();
  // A preemption is listed if its thread has a key step since the last one.
  const listed = [...finding.steps.entries()].filter(([, step]) => {
    if (step.key) lastKey.set(step.thread, true);
    return showAll || step.key || (step.preempted && lastKey.delete(step.thread));
  });
  const columns = [...new Set(listed.map(([, step]) => step.thread))].sort((a, b) => a - b);
  // A step's cell spans the columns to its right, which are idle.
  const row = (className, line, thread, text, indent) => {
    const column = columns.indexOf(thread);
    const cell = createElement('td', 'busy', text);
    Object.assign(cell, { colSpan: columns.length - column, style: `padding-left: ${1 + 2 * indent}ch` });
    const idle = columns.slice(0, column).map(() => createElement('td', ''));
    return createElement('tr', className, createElement('td', '', line ?? ''), ...idle, cell);
  };
  const names = columns.map(column => createElement('th', '', finding.threads[column]));
  byId('steps').replaceChildren(createElement('tr', '', createElement('th', '', 'line'), ...names));
  rows = new Map();
  let previous = null;
  for (const [index, step] of listed) {
    const switches = previous && previous.thread !== step.thread;
    if (!previous || switches || ((previous.statement !== step.statement || previous.line !== step.line) && !step.preempted)) {
      byId('steps').append(row(switches ? 'statement switch' : 'statement', step.location, step.thread, step.statement, 0));
    }
    const kind = step.fault ? 'fault' : step.preempted ? 'preempted' : step.key ? '' : 'minor';
    const depth = showAll ? Math.min(step.depth ?? 0, 6) : 0;
    const node = row(`step ${kind}`, null, step.thread, (step.fault ? '✗ ' : '') + step.text, 1 + depth);
    node.onclick = () => moveTo(index);
    rows.set(index, node);
    byId('steps').append(node);
    previous = step;
  }
  moveTo([...rows.keys()].find(index => index >= cursor));
}

function computeState(count) {
  const tables = ['label', 'phase', 'count', 'isa', 'side', 'pools', 'edge'];
  const state = Object.fromEntries(tables.map(name => [name, new Map()]));
  for (const step of finding.steps.slice(0, count)) {
    for (const [table, key, value] of step.changes) {
      if (value === null) state[table].delete(key); else state[table].set(key, value);
    }
  }
  return state;
}

function moveTo(index) {
  if (index === undefined) return;
  cursor = index;
  const step = finding.steps[cursor];
  for (const old of document.querySelectorAll('.current')) old.classList.remove('current');
  for (const node of [byId(`line-${step.line}`), rows.get(cursor)].filter(Boolean)) {
    node.classList.add('current');
    node.scrollIntoView({ block: 'nearest' });
  }
  byId('position').textContent = `step ${[...rows.keys()].indexOf(cursor) + 1} of ${rows.size}`;
  selected = (byId('all').checked || !finding.focus ? step.object : null) ?? selected;
  drawState();
}

function drawState() {
  const state = computeState(cursor + 1);
  const before = computeState(([...rows.keys()].findLast(index => index < cursor) ?? -1) + 1);
  const hidden = drawGraph(byId('graph'), state, finding.focus, selected, node => {
    selected = node;
    drawState();
  });
  byId('legend').textContent =
    'solid owns · dashed is weak · dotted is unowned · red is a cycle' + (hidden ? ` · ${hidden} more not drawn` : '');
  drawIsa(state.label.get(selected), state.isa.get(selected), before.isa.get(selected));
  drawList('side', [...state.side].map(([object, entry]) => [state.label.get(object) ?? object, entry]));
  const pools = [...state.pools].filter(([, entries]) => entries.length);
  drawList('pools', pools.map(([thread, entries]) => [finding.threads[thread], entries.join(' ')]));
  // Only the built-in runtime exposes its internal state.
  byId('side').closest('.pair').hidden = byId('isa').parentElement.hidden = !finding.fields.length;
}

function drawIsa(label, word, previousWord) {
  byId('isa-title').replaceChildren(label ? `isa of ${label} ` : 'isa ', createElement('small', '', word ?? ''));
  const field = (bits, low, width) => BigInt.asUintN(width, BigInt(bits) >> BigInt(low));
  if (!word || !field(word, 0, 1)) {
    return byId('isa').replaceChildren(createElement('span', 'empty', word ? 'raw: the address of its class' : 'none'));
  }
  byId('isa').replaceChildren(...finding.fields.map(([name, low, width]) => {
    const value = field(word, low, width);
    const shown = name === 'class' ? `0x${(value << BigInt(low)).toString(16)}`
                : name === 'magic' ? `0x${value.toString(16)}` : `${value}`;
    const changed = previousWord && field(previousWord, low, width) !== value;
    const bits = width > 1 ? `${low + width - 1}–${low}` : low;
    return Object.assign(
      createElement('div', changed ? 'field changed' : 'field', createElement('b', '', shown), createElement('small', '', `${name} ${bits}`)),
      { id: `isa-${name}` });
  }));
}

function drawList(id, pairs) {
  const items = pairs.flatMap(([term, text]) => [createElement('dt', '', term), createElement('dd', '', text)]);
  byId(id).replaceChildren(...(items.length ? items : [createElement('dt', 'empty', 'empty')]));
}

function move(direction, predicate = () => true) {
  const candidates = [...rows.keys()].filter(index => Math.sign(index - cursor) === direction && predicate(index));
  moveTo(direction > 0 ? candidates[0] : candidates.at(-1));
}

const isOtherThread = index => finding.steps[index].thread !== finding.steps[cursor].thread;
const KEY_BINDINGS = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  j: () => move(1),
  k: () => move(-1),
  ArrowRight: () => move(1, isOtherThread),
  ArrowLeft: () => move(-1, isOtherThread),
  Home: () => moveTo([...rows.keys()][0]),
  End: () => moveTo([...rows.keys()].at(-1)),
  a: () => byId('all').click(),
  A: () => byId('all').click(),
};

document.onkeydown = event => {
  const isShortcut = !(event.ctrlKey || event.metaKey || event.altKey || event.target === byId('chapters'));
  if (finding && isShortcut && Object.hasOwn(KEY_BINDINGS, event.key)) {
    event.preventDefault();
    KEY_BINDINGS[event.key]();
  }
};
byId('back').onclick = KEY_BINDINGS.ArrowUp;
byId('forward').onclick = KEY_BINDINGS.ArrowDown;
byId('all').onchange = drawSteps;
byId('chapters').append(...chapters.map(({ headline, finding }) =>
  new Option(finding ? `${headline} · ${finding.message}` : headline)));
byId('chapters').hidden = chapters.length < 2;
byId('chapters').onchange = event => {
  openChapter(event.target.selectedIndex);
  byId('scroller').focus();
};
if (chapters.length) openChapter(Math.max(0, chapters.findIndex(chapter => chapter.finding)));
