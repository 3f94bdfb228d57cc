'use strict';

// The object graph: a row for each distance from the roots, with strong cycles marked.

const MAX_NODES = 24;
const NODES_PER_ROW = 3;
const BOX = { width: 150, height: 38, columnPitch: 172, rowPitch: 84 };

function createSvgElement(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// Breadth-first search: each node that `next` reaches from `starts`, with its distance.
function findDistances(starts, next) {
  const distances = new Map(starts.map(start => [start, 0]));
  for (const [node, distance] of distances) {
    for (const other of next(node)) if (!distances.has(other)) distances.set(other, distance + 1);
  }
  return distances;
}

function indexEdges(edges, from, to) {
  const groups = Map.groupBy(edges, edge => edge[from]);
  return node => (groups.get(node) ?? []).map(edge => edge[to]);
}

function drawGraph(svg, state, focus, selected, onSelect) {
  const isDead = node => ['freed', 'out of scope'].includes(state.phase.get(node));
  const edges = [...state.edge.values()].filter(
    edge => state.phase.has(edge.from) && state.phase.has(edge.to) && !isDead(edge.from));
  const [targets, holders] = [indexEdges(edges, 'from', 'to'), indexEdges(edges, 'to', 'from')];
  const linked = node => [...targets(node), ...holders(node)];
  const near = findDistances([focus, selected].filter(node => state.phase.has(node)), linked);
  const others = [...state.phase.keys()].filter(
    node => !isDead(node) && (state.count.has(node) || linked(node).length));
  const all = [...new Set([...near.keys(), ...others])];
  const nodes = all.slice(0, MAX_NODES);

  const owned = indexEdges(edges.filter(edge => edge.kind === 'strong'), 'from', 'to');
  const shown = edges.filter(edge => nodes.includes(edge.from) && nodes.includes(edge.to));
  const cyclic = shown.filter(
    edge => edge.kind === 'strong' && findDistances([edge.to], owned).has(edge.from));

  const positions = layOut(nodes, indexEdges(shown, 'from', 'to'), indexEdges(shown, 'to', 'from'));
  const extent = axis => Math.max(0, ...[...positions.values()].map(position => position[axis]));
  const [width, height] = [extent('x') + BOX.width / 2 + 20, extent('y') + BOX.height + 10];
  svg.setAttribute('viewBox', `0 0 ${width} ${height}`);
  svg.style.width = `${width}px`;
  svg.setAttribute('aria-label', `${nodes.length} objects, ${cyclic.length} references in cycles`);

  const arrow = createSvgElement('marker',
    { id: 'arrow', viewBox: '0 0 8 8', refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: 'auto' },
    createSvgElement('path', { d: 'M0 0L8 4L0 8z' }));
  const parallel = Map.groupBy(shown, edge => [edge.from, edge.to].sort().join(' '));
  const lines = [...parallel.values()].flatMap(group => group.map((edge, rank) =>
    drawEdge(edge, rank - (group.length - 1) / 2, positions, cyclic.includes(edge))));
  const boxes = nodes.map(node => {
    const classes = { node: true, selected: node === selected, dead: isDead(node),
                      cycle: cyclic.some(edge => edge.from === node) };
    const box = drawNode(node, positions.get(node), state, classes);
    box.onclick = () => onSelect(node);
    return box;
  });
  svg.replaceChildren(arrow, ...lines, ...boxes);
  return all.length - nodes.length;
}

function layOut(nodes, targets, holders) {
  const roots = nodes.filter(node => !holders(node).length);
  const depths = findDistances(roots.sort((a, b) => targets(b).length - targets(a).length), targets);
  for (const node of nodes.filter(node => !depths.has(node))) {
    for (const [other, depth] of findDistances([node], targets)) if (!depths.has(other)) depths.set(other, depth);
  }
  const positions = new Map();
  const levels = Map.groupBy([...depths].sort((a, b) => a[1] - b[1]), ([, depth]) => depth);
  let row = 0;
  for (const level of levels.values()) {
    level.forEach(([node], index) => positions.set(node, {
      x: BOX.width / 2 + 80 + (index % NODES_PER_ROW) * BOX.columnPitch,
      y: BOX.height / 2 + 4 + (row + Math.floor(index / NODES_PER_ROW)) * BOX.rowPitch,
    }));
    row += Math.ceil(level.length / NODES_PER_ROW);
  }
  return positions;
}

function drawNode(node, { x, y }, state, classes) {
  const [label, phase] = [state.label.get(node), state.phase.get(node)];
  const counted = phase === 'live' && state.count.has(node);
  const names = Object.keys(classes).filter(name => classes[name]);
  return createSvgElement('g', { class: names.join(' '), transform: `translate(${x} ${y})` },
    createSvgElement('title', {}, label),
    createSvgElement('rect', { x: -BOX.width / 2, y: -BOX.height / 2, width: BOX.width, height: BOX.height, rx: 5 }),
    createSvgElement('text', { class: 'name', y: -3 }, label.length > 19 ? `${label.slice(0, 18)}…` : label),
    createSvgElement('text', { class: 'aside', y: 12 }, counted ? `count ${state.count.get(node)}` : phase));
}

// Edges between the same two boxes fan out by their `offset`. A long one goes round the others.
function drawEdge(edge, offset, positions, isCyclic) {
  const [from, to] = [positions.get(edge.from), positions.get(edge.to)];
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  const centre = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
  const detour = Math.abs(dy) > BOX.rowPitch ? (centre.x < BOX.columnPitch ? -1.4 : 1) * BOX.columnPitch : 0;
  const control = !length ? { x: from.x + 50, y: from.y + BOX.height / 2 + 40 }
             : !dy ? { x: centre.x, y: centre.y + 0.7 * BOX.rowPitch + 30 * offset }
             : { x: centre.x + detour + 110 * offset, y: centre.y };
  const [start, end] = length ? [findBorderPoint(from, control), findBorderPoint(to, control)]
                              : [30, 70].map(x => ({ x: from.x + x, y: from.y + BOX.height / 2 }));
  const middle = axis => (start[axis] + 2 * control[axis] + end[axis]) / 4;
  return createSvgElement('g', { class: `edge ${edge.kind} ${isCyclic ? 'cycle' : ''}` },
    createSvgElement('path', { d: `M${start.x} ${start.y}Q${control.x} ${control.y} ${end.x} ${end.y}`, 'marker-end': 'url(#arrow)' }),
    createSvgElement('text', { x: middle('x'), y: middle('y') + 4 }, edge.name));
}

// Where the line from a box's centre towards a point leaves the box.
function findBorderPoint(centre, towards) {
  const [dx, dy] = [towards.x - centre.x, towards.y - centre.y];
  const scale = Math.min(BOX.width / 2 / Math.abs(dx), BOX.height / 2 / Math.abs(dy));
  return { x: centre.x + dx * scale, y: centre.y + dy * scale };
}
