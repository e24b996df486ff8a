export type Point = readonly [x: number, y: number];

export interface Shape {
  readonly kind: 'points' | 'line' | 'area';
  /** For an area, its outline and then its holes. */
  readonly rings: Point[][];
}

/** What to draw for a geometry in WKT, as the engine prints it. Empty geometries give nothing. */
export function shapesOf(wkt: string): Shape[] {
  return [...wkt.matchAll(/(POINT|LINESTRING|POLYGON)(?: Z?M?)? ?(\([-+\d.e ,()]*\))/gi)].map(
    ([, type = '', body = '']) => ({
      kind: /point/i.test(type) ? 'points' : /line/i.test(type) ? 'line' : 'area',
      rings: [...body.matchAll(/\(([^()]+)\)/g)].map(([, ring = '']) => ring.split(',').map(pointOf)),
    }),
  );
}

function pointOf(text: string): Point {
  const [x = 0, y = 0] = text.trim().split(/\s+/).map(Number);
  return [x, y];
}

/** Maps coordinates into a square of this size, north up and undistorted, so that all the shapes fit. */
export function fittedProjection(shapes: readonly Shape[], size: number, margin: number): (point: Point) => Point {
  const points = shapes.flatMap((shape) => shape.rings.flat());
  const extent = (axis: 0 | 1): [number, number] =>
    points.reduce<[number, number]>(
      ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])],
      [Infinity, -Infinity],
    );
  const [left, right] = extent(0);
  const [bottom, top] = extent(1);
  const scale = (size - 2 * margin) / (Math.max(right - left, top - bottom) || 1);
  return ([x, y]) => [size / 2 + (x - (left + right) / 2) * scale, size / 2 - (y - (bottom + top) / 2) * scale];
}
