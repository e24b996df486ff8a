/** The part of jsts that we use. It is loaded on first use, since most projects hold no geometry. */

export interface Coordinate {
  x: number;
  y: number;
}

type Predicate = (other: Geometry) => boolean;
type Overlay = (other: Geometry) => Geometry;

export interface Geometry {
  intersects: Predicate;
  contains: Predicate;
  covers: Predicate;
  touches: Predicate;
  crosses: Predicate;
  overlaps: Predicate;
  equalsTopo: Predicate;
  intersection: Overlay;
  difference: Overlay;
  symDifference: Overlay;
  union(other?: Geometry): Geometry;
  distance(other: Geometry): number;
  buffer(distance: number): Geometry;
  convexHull(): Geometry;
  norm(): Geometry;
  reverse(): Geometry;
  isEmpty(): boolean;
  isValid(): boolean;
  getArea(): number;
  getLength(): number;
  getDimension(): number;
  getCentroid(): Geometry;
  getInteriorPoint(): Geometry;
  getEnvelope(): Geometry;
  getBoundary(): Geometry;
  getGeometryType(): string;
  getCoordinates(): Coordinate[];
  getNumGeometries(): number;
  getGeometryN(index: number): Geometry;
  getFactory(): { createPoint(at: Coordinate): Geometry };
}

interface Jsts {
  io: {
    WKTReader: new () => { read(text: string): Geometry };
    WKTWriter: new () => { write(geometry: Geometry): string };
    GeoJSONReader: new () => { read(json: object): Geometry };
    GeoJSONWriter: new () => { write(geometry: Geometry): object };
  };
  simplify: { DouglasPeuckerSimplifier: { simplify(geometry: Geometry, tolerance: number): Geometry } };
  operation: { distance: { DistanceOp: { nearestPoints(a: Geometry, b: Geometry): [Coordinate, Coordinate] } } };
}

export function jsts(): Jsts {
  return require('jsts/dist/jsts.min.js');
}

const MAX_CACHED_GEOMETRIES = 2000;
const geometries = new Map<string, Geometry>();

/** Reads WKT, EWKT or GeoJSON. A join passes the same few zones again and again, so results are kept. */
export function readGeometry(text: string): Geometry {
  let geometry = geometries.get(text);
  if (!geometry) {
    const { WKTReader, GeoJSONReader } = jsts().io;
    const json = text.trimStart().startsWith('{') ? JSON.parse(text) : undefined;
    geometry = json
      ? new GeoJSONReader().read(json.geometry ?? json)
      : new WKTReader().read(text.replace(/^\s*SRID=\d+;/i, ''));
    if (geometries.size >= MAX_CACHED_GEOMETRIES) geometries.clear();
    geometries.set(text, geometry);
  }
  return geometry;
}

export function writeGeometry(geometry: Geometry): string {
  return new (jsts().io.WKTWriter)().write(geometry).replace(/^LINEARRING/, 'LINESTRING');
}
