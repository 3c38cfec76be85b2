// A grid under the character, which fades with distance and slides past when a clip travels.

import { Mesh, PlaneGeometry, ShaderMaterial, type Vector3 } from "three";

const RADIUS = 1.1;
const CELLS_A_UNIT = 6;

export class Floor {
  private readonly travel = { value: [0, 0] };
  readonly mesh = new Mesh(
    new PlaneGeometry(2 * RADIUS, 2 * RADIUS).rotateX(-Math.PI / 2),
    new ShaderMaterial({
      transparent: true,
      depthWrite: false,
      uniforms: { travel: this.travel },
      vertexShader: /* glsl */ `
        varying vec2 place;
        void main() {
          place = position.xz;
          gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1);
        }`,
      fragmentShader: /* glsl */ `
        uniform vec2 travel;
        varying vec2 place;
        void main() {
          vec2 cell = (place + travel) * ${CELLS_A_UNIT}.0;
          vec2 pixels = abs(fract(cell + 0.5) - 0.5) / fwidth(cell);
          float line = 1.0 - min(min(pixels.x, pixels.y), 1.0);
          gl_FragColor = vec4(0.7, 0.76, 0.86, (0.05 + 0.25 * line) * (1.0 - smoothstep(0.2, ${RADIUS}, length(place))));
        }`,
    }),
  );

  follow({ x, y, z }: Vector3): void {
    this.travel.value = [x % 1, z % 1];
    // A body that climbs or flies has left the floor behind.
    this.mesh.visible = y === 0;
  }
}
