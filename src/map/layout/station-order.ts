import type { Network } from './geometry.ts';
import { buildGrid, type Grid, type GridConnection, type GridStop } from './grid.ts';

const ANNEALING_ROUNDS = 4;
const ANNEALING_STEPS = 12_000;
/** With more routes, the optimization is skipped: it would be slow and would not make the map readable. */
const MAX_ROUTES = 120;

/** A weighted sum of the length of `route`, its bends, and the routes whose bounding boxes overlap its own. */
function computeRouteCost(route: GridConnection, allRoutes: readonly GridConnection[]): number {
  const { from, to } = route;
  const [top, bottom] = [Math.min(from.row, to.row), Math.max(from.row, to.row)];
  const [left, right] = [Math.min(from.column, to.column), Math.max(from.column, to.column)];
  let cost = (right - left) * 0.7 + (right > left ? 1.5 : 0) + (bottom - top) * 0.6;
  for (const { from: a, to: b } of allRoutes) {
    const isDisjoint =
      Math.max(a.row, b.row) <= top ||
      Math.min(a.row, b.row) >= bottom ||
      Math.max(a.column, b.column) < left ||
      Math.min(a.column, b.column) > right;
    if (!isDisjoint && a !== from && a !== to && b !== from && b !== to) cost += 1.5;
  }
  return cost;
}

/** Simulated annealing over swaps within a line. The random generator is seeded, so the result is deterministic. */
function annealStopOrder({ lines, connections }: Grid, isMovable: (stop: GridStop) => boolean, seed: number): void {
  let state = seed;
  const nextRandom = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const pickRandom = <T>(items: readonly T[]) => items[Math.floor(nextRandom() * items.length)];
  const linkedStops = lines.flatMap(({ stops }) =>
    stops.filter((stop) => stop.neighbors.length > 0 && isMovable(stop)),
  );
  for (let step = 0; step < ANNEALING_STEPS && linkedStops.length > 0; step++) {
    const a = pickRandom(linkedStops);
    const b = a && pickRandom(a.line.stops);
    if (!a || !b || a === b || !isMovable(b)) continue;
    const affectedRoutes = connections.filter(({ from, to }) => from === a || from === b || to === a || to === b);
    const computeCost = () => affectedRoutes.reduce((sum, route) => sum + computeRouteCost(route, connections), 0);
    const swapStops = () => {
      const { stops } = a.line;
      const [first, second] = [stops.indexOf(a), stops.indexOf(b)];
      [stops[first], stops[second], a.row, a.column, b.row, b.column] = [b, a, b.row, b.column, a.row, a.column];
    };
    const previousCost = computeCost();
    swapStops();
    if (computeCost() - previousCost >= nextRandom() * 5 * (1 - step / ANNEALING_STEPS)) swapStops();
  }
}

/**
 * Reorders the stations that `isMovable` accepts to reduce bends and crossings. `computeLayout` never reorders
 * stations.
 */
export function optimizeStationOrder(
  network: Network,
  isMovable: (line: string, station: string) => boolean,
): Network['lines'] {
  let { lines } = network;
  let best = { lines, cost: Number.POSITIVE_INFINITY };
  for (let round = 0; round <= ANNEALING_ROUNDS; round++) {
    const grid = buildGrid({ ...network, lines });
    if (grid.connections.length > MAX_ROUTES) break;
    const cost = grid.connections.reduce((sum, route) => sum + computeRouteCost(route, grid.connections), 0);
    if (cost < best.cost) best = { lines, cost };
    if (round === ANNEALING_ROUNDS) break;
    annealStopOrder(grid, ({ line, station }) => isMovable(line.id, station), round + 1);
    const annealed = new Map(grid.lines.map(({ id, stops }) => [id, stops]));
    lines = lines.map((line) => {
      // Unlinked stations were moved only as a side effect of swaps, so restore their relative order.
      const isUnlinked = ({ station, neighbors }: GridStop) => neighbors.length === 0 && isMovable(line.id, station);
      const stops = annealed.get(line.id) ?? [];
      const unlinkedStations = line.stations.filter((id) =>
        stops.some((stop) => stop.station === id && isUnlinked(stop)),
      );
      return {
        ...line,
        stations: stops.map((stop) => (isUnlinked(stop) ? unlinkedStations.shift() : undefined) ?? stop.station),
      };
    });
  }
  return best.lines;
}
