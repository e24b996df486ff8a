/** Measures of geographies, in metres on a sphere. Coordinates are longitude and latitude. */
import { type Coordinate, type Geometry, jsts } from './jsts';

const EARTH_RADIUS = 6_371_008.7714;
const radians = (degrees: number): number => (degrees * Math.PI) / 180;

function greatCircle(a: Coordinate, b: Coordinate): number {
  const haversine = (angle: number): number => Math.sin(radians(angle) / 2) ** 2;
  const chord = haversine(b.y - a.y) + Math.cos(radians(a.y)) * Math.cos(radians(b.y)) * haversine(b.x - a.x);
  return 2 * EARTH_RADIUS * Math.asin(Math.sqrt(chord));
}

/** Exact between points. Otherwise between the points that are nearest on a flat map. */
export function sphericalDistance(a: Geometry, b: Geometry): number {
  return greatCircle(...jsts().operation.distance.DistanceOp.nearestPoints(a, b));
}

export function sphericalLength(geometry: Geometry): number {
  const lines = geometry.getDimension() === 2 ? geometry.getBoundary() : geometry;
  let length = 0;
  for (let part = 0; part < lines.getNumGeometries(); part++) {
    const points = lines.getGeometryN(part).getCoordinates();
    for (const [index, point] of points.entries()) length += greatCircle(points[index - 1] ?? point, point);
  }
  return length;
}

/** The flat area, scaled at the latitude of the centre. */
export function sphericalArea(geometry: Geometry): number {
  const latitude = geometry.getCentroid().getCoordinates()[0]?.y ?? 0;
  return geometry.getArea() * (radians(1) * EARTH_RADIUS) ** 2 * Math.cos(radians(latitude));
}
