// Layout step 1: assigns a row and a column to each stop.
import type { Network } from './geometry.ts';
import { formatMapLabel } from './text.ts';

// Each color has enough contrast with white text, and with white and near-black backgrounds.
const PALETTE = [
  '#d92d36',
  '#1670d0',
  '#12894b',
  '#d96a00',
  '#8a45c6',
  '#008c99',
  '#cf3489',
  '#98692e',
  '#5560d8',
  '#6b8a0c',
];
export const NEUTRAL_COLOR = '#717a86';
const MAX_REORDERED_LINES = 24;
const OPTIMIZATION_PASSES = 4;
/** The cost of an empty column inside a line. A horizontal link offset of one column costs 1. */
const GAP_COST = 0.8;

export interface GridStop {
  readonly station: string;
  readonly text: string;
  readonly line: GridLine;
  readonly neighbors: GridStop[];
  row: number;
  /** Column 0 is reserved for badges. */
  column: number;
}

export interface GridLine {
  readonly id: string;
  readonly text: string;
  readonly color: string;
  readonly stops: GridStop[];
  /** A long line wraps in alternating directions: its second row runs from right to left. */
  readonly rows: GridStop[][];
}

export interface GridConnection {
  readonly link?: string;
  readonly from: GridStop;
  readonly to: GridStop;
}

export interface Grid {
  readonly lines: readonly GridLine[];
  readonly rows: readonly (readonly GridStop[])[];
  readonly columns: number;
  readonly connections: readonly GridConnection[];
}

function buildGridLines({ stations, lines }: Network): GridLine[] {
  const names = new Map(stations.map(({ id, name }) => [id, name]));
  const assignedStations = new Set(lines.flatMap((line) => line.stations));
  const unassignedLine = {
    id: '',
    name: 'other',
    color: NEUTRAL_COLOR,
    stations: [...names.keys()].filter((id) => !assignedStations.has(id)),
  };
  return [...lines, unassignedLine].flatMap(({ id, name, color, stations: ids }, index) => {
    const line: GridLine = {
      id,
      text: formatMapLabel(name),
      color: color ?? PALETTE[index % PALETTE.length] ?? NEUTRAL_COLOR,
      stops: [],
      rows: [],
    };
    for (const station of new Set(ids.filter((stationId) => names.has(stationId))))
      line.stops.push({
        station,
        text: formatMapLabel(names.get(station) ?? ''),
        line,
        neighbors: [],
        row: 0,
        column: 0,
      });
    return line.stops.length > 0 ? [line] : [];
  });
}

function buildConnections(lines: readonly GridLine[], links: Network['links']): GridConnection[] {
  const stopByStation = new Map<string, GridStop>();
  const connections: GridConnection[] = [];
  for (const stop of lines.flatMap(({ stops }) => stops)) {
    const previousStop = stopByStation.get(stop.station);
    if (previousStop) connections.push({ from: previousStop, to: stop });
    stopByStation.set(stop.station, stop);
  }
  for (const link of links) {
    const [from, to] = [stopByStation.get(link.from), stopByStation.get(link.to)];
    if (from && to && from !== to) connections.push({ link: link.id, from, to });
  }
  for (const { from, to } of connections.filter(({ from, to }) => from.line !== to.line)) {
    from.neighbors.push(to);
    to.neighbors.push(from);
  }
  return connections;
}

/** Greedily reorders the lines to minimize the total vertical route length. Gray lines stay last. */
function reorderLines(lines: readonly GridLine[], connections: readonly GridConnection[]): GridLine[] {
  const movable = lines.filter(({ color }) => color !== NEUTRAL_COLOR);
  const getTotalRouteLength = (order: GridLine[]) => {
    const indexByLine = new Map(order.map((line, index) => [line, index]));
    const getLineIndex = ({ line }: GridStop) => indexByLine.get(line) ?? order.length;
    return connections.reduce((sum, { from, to }) => sum + Math.abs(getLineIndex(from) - getLineIndex(to)), 0);
  };
  let best = { order: movable, length: getTotalRouteLength(movable) };
  for (let pass = 0; pass < OPTIMIZATION_PASSES && movable.length <= MAX_REORDERED_LINES; pass++) {
    const previousBest = best;
    for (const line of movable) {
      const others = best.order.filter((other) => other !== line);
      for (let index = 0; index <= others.length; index++) {
        const order = others.toSpliced(index, 0, line);
        const length = getTotalRouteLength(order);
        if (length < best.length) best = { order, length };
      }
    }
    if (best === previousBest) break;
  }
  return [...best.order, ...lines.filter(({ color }) => color === NEUTRAL_COLOR)];
}

/** The total horizontal distance, in columns, from `column` to the stop's neighbors, plus 1 for each bend. */
const getHorizontalCost = ({ neighbors }: GridStop, column: number) =>
  neighbors.reduce((sum, neighbor) => sum + Math.abs(neighbor.column - column) + Number(neighbor.column !== column), 0);

/** Assigns the columns that minimize the horizontal cost of `row` without reordering it, by dynamic programming. */
function alignRow(row: readonly GridStop[], columns: number): void {
  type Placement = { column: number; cost: number; previous?: Placement };
  const findCheapest = (placements: Placement[]) => placements.reduce((a, b) => (b.cost < a.cost ? b : a));
  let placements: Placement[] = [];
  row.forEach((stop, index) => {
    const previousPlacements = placements;
    placements = Array.from({ length: columns - row.length + 1 }, (_, slack) => {
      const column = index + 1 + slack;
      const horizontalCost = getHorizontalCost(stop, column);
      const candidates = previousPlacements.slice(0, slack + 1).map(
        (previous): Placement => ({
          column,
          previous,
          cost: previous.cost + horizontalCost + (column - previous.column - 1) * GAP_COST,
        }),
      );
      return index === 0 ? { column, cost: horizontalCost + slack * 0.01 } : findCheapest(candidates);
    });
  });
  let placement: Placement | undefined = findCheapest(placements);
  for (const stop of row.toReversed()) {
    stop.column = placement?.column ?? stop.column;
    placement = placement?.previous;
  }
}

export function buildGrid(network: Network, requestedRowLength?: number): Grid {
  const unorderedLines = buildGridLines(network);
  const connections = buildConnections(unorderedLines, network.links);
  const lines = reorderLines(unorderedLines, connections);
  const stopCount = lines.reduce((sum, { stops }) => sum + stops.length, 0);
  const maxRowLength = requestedRowLength ?? Math.max(10, Math.ceil(Math.sqrt(stopCount) * 0.9));
  // A long line wraps into rows of equal length, which are right-aligned.
  const getRowLength = ({ stops }: GridLine) => Math.ceil(stops.length / Math.ceil(stops.length / maxRowLength));
  const columns = lines.reduce(
    (maxColumns, line) => Math.max(maxColumns, getRowLength(line), Math.min(getRowLength(line) + 1, maxRowLength - 1)),
    0,
  );
  const rows: GridStop[][] = [];
  for (const line of lines) {
    const length = getRowLength(line);
    const indent = length < line.stops.length ? columns - length : 0;
    for (let start = 0; start < line.stops.length; start += length) {
      const row = line.stops.slice(start, start + length);
      row.forEach((stop, index) => {
        stop.row = rows.length;
        stop.column = line.rows.length % 2 === 0 ? indent + index + 1 : columns - index;
      });
      line.rows.push(row);
      rows.push(row);
    }
  }
  const singleRowLines = lines.filter((line) => line.rows.length === 1);
  for (let pass = 0; pass < OPTIMIZATION_PASSES; pass++)
    for (const { stops } of singleRowLines) alignRow(stops, columns);
  return { lines, rows, columns, connections };
}
