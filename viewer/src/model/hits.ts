// Where a ray meets the posed surface.

import { type Ray, Triangle, Vector3 } from "three";
import type { Character } from "./character.ts";

/** In the character's diagonals. */
const WALL = 0.01;

export interface Hit {
  /** In the file's world, in the pose on show. The normal faces the ray. */
  point: Vector3;
  normal: Vector3;
  /** The same place in the bind pose. */
  restPoint: Vector3;
  /** Halfway from `point` to where the ray leaves the mesh again. */
  inside: Vector3;
  /** The nearest corner of its triangle. */
  vertex: number;
  submesh: number;
}

/** For each vertex, one bit for each side of two planes that cross in the ray. A triangle all on one side is missed. */
function sidesOf(posed: Float32Array, { origin, direction }: Ray): Uint8Array {
  const across = (Math.abs(direction.x) < 0.5 ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0)).cross(direction);
  const up = across.clone().cross(direction);
  const [sides, point] = [new Uint8Array(posed.length / 3), new Vector3()];
  for (let vertex = 0; vertex < sides.length; vertex++) {
    const x = point
      .fromArray(posed, 3 * vertex)
      .sub(origin)
      .dot(across);
    const y = point.dot(up);
    sides[vertex] = (x > 0 ? 1 : x < 0 ? 2 : 0) | (y > 0 ? 4 : y < 0 ? 8 : 0);
  }
  return sides;
}

export function firstHit(character: Character, posed: Float32Array, ray: Ray, hidden: Set<number>): Hit | null {
  const { triangles, positions, data } = character;
  const [triangle, point] = [new Triangle(), new Vector3()];
  const read = (from: Float32Array, index: number) => {
    triangle.a.fromArray(from, 3 * triangles[3 * index]);
    triangle.b.fromArray(from, 3 * triangles[3 * index + 1]);
    triangle.c.fromArray(from, 3 * triangles[3 * index + 2]);
    return triangle;
  };
  let first: { index: number; submesh: number; point: Vector3 } | null = null;
  const [depths, sides] = [[] as number[], sidesOf(posed, ray)];
  for (const { submesh, firstTriangle, triangleCount } of data.mesh.primitives) {
    if (hidden.has(submesh)) continue;
    for (let index = firstTriangle; index < firstTriangle + triangleCount; index++) {
      if (sides[triangles[3 * index]] & sides[triangles[3 * index + 1]] & sides[triangles[3 * index + 2]]) continue;
      const { a, b, c } = read(posed, index);
      if (!ray.intersectTriangle(a, b, c, false, point)) continue;
      depths.push(point.distanceTo(ray.origin));
      if (first && first.point.distanceTo(ray.origin) <= point.distanceTo(ray.origin)) continue;
      first = { index, submesh, point: point.clone() };
    }
  }
  if (!first) return null;
  // Clothes and the skin under them are one wall, so the way out is the first surface that lies clearly farther on.
  const [min, max] = data.bounds.map((corner) => new Vector3(...corner));
  const entry = first.point.distanceTo(ray.origin);
  const beyond = depths.filter((depth) => depth > entry + WALL * min.distanceTo(max));
  const exit = beyond.length ? Math.min(...beyond) : Math.max(...depths);
  const normal = read(posed, first.index).getNormal(new Vector3());
  const shares = [...(triangle.getBarycoord(first.point, new Vector3()) ?? [1, 0, 0])];
  const { a, b, c } = read(positions, first.index);
  return {
    point: first.point,
    inside: ray.at((entry + exit) / 2, new Vector3()),
    normal: normal.dot(ray.direction) > 0 ? normal.negate() : normal,
    restPoint: a.clone().multiplyScalar(shares[0]).addScaledVector(b, shares[1]).addScaledVector(c, shares[2]),
    vertex: triangles[3 * first.index + shares.indexOf(Math.max(...shares))],
    submesh: first.submesh,
  };
}
