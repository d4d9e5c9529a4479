// Where the cloud's circles and labels go. Nothing is random, so a report always looks the same.

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
// The share of the picture that circles cover.
const INK = 0.13;

function layOut(nodes, edges, width, height) {
  sizeCircles(nodes, width, height);
  const spacing = Math.sqrt((width * height) / nodes.length);
  nodes.forEach((node, number) => {
    const distance = 0.4 * spacing * Math.sqrt(number);
    node.x = node.px = width / 2 + distance * Math.cos(number * GOLDEN_ANGLE);
    node.y = node.py = height / 2 + distance * Math.sin(number * GOLDEN_ANGLE);
  });
  const force = d3.layout.force().nodes(nodes).links(edges).size([width, height]).gravity(0)
    .charge((node) => -0.012 * spacing ** 2 - 4 * node.radius)
    .linkDistance((edge) => edge.source.radius + edge.target.radius + 0.35 * spacing)
    .linkStrength((edge) => 1 / Math.min(edge.source.weight, edge.target.weight))
    .start();
  for (let tick = 0; tick < 200; tick++) {
    force.tick();
    // Weaker along the longer side, so that the cloud takes the picture's shape.
    for (const node of nodes) {
      node.x += (width / 2 - node.x) * force.alpha() * 0.12 * (height / width);
      node.y += (height / 2 - node.y) * force.alpha() * 0.12 * (width / height);
    }
    if (tick > 140) separate(nodes);
  }
  force.stop();
  stretch(nodes, "x", width);
  stretch(nodes, "y", height);
  for (let round = 0; round < 40; round++) {
    separate(nodes);
    for (const node of nodes) {
      node.x = Math.max(node.radius + 2, Math.min(width - node.radius - 2, node.x));
      node.y = Math.max(node.radius + 2, Math.min(height - node.radius - 2, node.y));
    }
  }
}

// Areas follow the triples, but for the smallest, which must be seen.
function sizeCircles(nodes, width, height) {
  const triples = nodes.map((node) => node.item.triples);
  const scale = Math.min(
    Math.sqrt((INK * width * height) / Math.PI / d3.sum(triples)),
    Math.min(width, height) / 8 / Math.sqrt(d3.max(triples)),
  );
  nodes.forEach((node) => (node.radius = Math.max(4, scale * Math.sqrt(node.item.triples))));
}

function separate(nodes) {
  nodes.forEach((a, number) => {
    for (let other = 0; other < number; other++) {
      const b = nodes[other];
      const dx = a.x - b.x, dy = a.y - b.y, least = a.radius + b.radius + 4;
      if (dx * dx + dy * dy >= least * least) continue;
      const distance = Math.hypot(dx, dy) || 1;
      const push = (least - distance) / distance / (a.radius + b.radius);
      a.x += dx * push * b.radius;
      a.y += dy * push * b.radius;
      b.x -= dx * push * a.radius;
      b.y -= dy * push * a.radius;
    }
  });
}

function stretch(nodes, axis, length) {
  const [low, high] = d3.extent(nodes, (node) => node[axis]);
  const margin = length * (0.03 + 0.5 / (nodes.length + 1));
  const scale = d3.scale.linear().domain([low, high]).range([margin, length - margin]);
  nodes.forEach((node) => (node[axis] = high - low > 1 ? scale(node[axis]) : length / 2));
}

// The largest choose first. A label goes on its circle, or else beside it where it hides no other.
function placeLabels(nodes, width, height) {
  const labels = [];
  for (const node of nodes) {
    const text = clipped(node.item.name, width < 500 ? 16 : 26);
    const half = 3.2 * text.length + 2;
    const spots = [[0, node.radius + 10], [0, -node.radius - 9], [node.radius + half + 3, 0], [-node.radius - half - 3, 0]];
    if (half < 1.25 * node.radius || (nodes.length > 60 && node.radius > 16)) spots.unshift([0, 0]);
    const isFree = ({ x, y }) =>
      x > half && x < width - half && y > 8 && y < height - 8 &&
      labels.every((label) => Math.abs(label.x - x) > label.half + half || Math.abs(label.y - y) > 14) &&
      nodes.every((other) => other === node ||
        Math.hypot(Math.max(0, Math.abs(other.x - x) - half), Math.max(0, Math.abs(other.y - y) - 6)) >
          (x === node.x && y === node.y ? 0 : other.radius));
    const spot = spots.map(([dx, dy]) => ({ x: node.x + dx, y: node.y + dy })).find(isFree);
    if (spot) labels.push({ ...spot, half, text, node });
    if (labels.length > (width * height) / 9000) break;
  }
  return labels;
}
