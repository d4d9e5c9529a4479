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

// The largest choose first. A label goes in its circle, or else beside it where it hides nothing.
function placeLabels(nodes, width, height) {
  const labels = [];
  for (const node of nodes) {
    const { x, y, radius } = node;
    const text = clipped(node.item.name, width < 500 ? 16 : 26);
    const half = 3.2 * text.length + 2;
    const isFree = (spot) =>
      spot.x > half && spot.x < width - half && spot.y > 8 && spot.y < height - 8 &&
      labels.every((label) => Math.abs(label.x - spot.x) > label.half + half || Math.abs(label.y - spot.y) > 14) &&
      nodes.every((other) => other.radius < Math.hypot(
        Math.max(0, Math.abs(other.x - spot.x) - half), Math.max(0, Math.abs(other.y - spot.y) - 6)));
    const beside = [[0, radius + 10], [0, -radius - 9], [radius + half + 3, 0], [-radius - half - 3, 0]];
    const spot = half > radius && beside.map(([dx, dy]) => ({ x: x + dx, y: y + dy })).find(isFree);
    if (spot) labels.push({ ...spot, half, text, node });
    else if (half <= radius) labels.push({ x, y, half, text, node, inside: true });
    else if (radius > 20) labels.push({ x, y, half: radius, text: clipped(text, Math.floor(radius / 3.5)), node, inside: true });
    if (labels.length > (width * height) / 9000) break;
  }
  return labels;
}
