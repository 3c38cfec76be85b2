// One file's mesh on the GPU.

import { BufferAttribute, BufferGeometry, DoubleSide, Mesh, ShaderMaterial } from "three";
import { floats, type PrimitiveData } from "../data.ts";
import type { Character, Rows } from "../model/character.ts";
import type { Deformer } from "../model/skinning.ts";
import type { State } from "../state.ts";
import { FRAGMENT, PAINTS, VERTEX } from "./shaders.ts";
import { type Images, Table } from "./textures.ts";

/** Below this opacity a blended pixel is left out, so that hair cards do not hide what is behind them. */
const CUTOFF = 0.1;
/** For a mesh with no colour of its own. White would show little of its shape. */
const CLAY = [0.56, 0.55, 0.53, 1];
/** No joint has this number, and neither has a prop without one. */
const NONE_PICKED = -2;

export class Surface {
  readonly mesh: Mesh<BufferGeometry, ShaderMaterial[]>;
  private readonly rows: BufferAttribute;
  private readonly tables = {
    influences: new Table(),
    motions: new Table(),
    morphs: new Table(),
    morphWeights: new Table(),
  };
  private readonly switches = {
    paint: { value: PAINTS.own },
    picked: { value: NONE_PICKED },
    isDual: { value: false },
    isMorphed: { value: false },
  };
  /** What the tables hold. */
  private weights: Rows | null = null;
  private deformer: Deformer | null = null;

  constructor(
    private readonly character: Character,
    private readonly figure: number,
    images: Images,
  ) {
    const { data, vertexCount, differences, largestDifference } = character;
    const { uvs, colours, primitives } = data.mesh;
    const shares = differences?.map((difference) => difference / (largestDifference || 1));
    this.rows = new BufferAttribute(new Uint32Array(4 * vertexCount), 4);
    const geometry = new BufferGeometry()
      .setIndex(new BufferAttribute(character.triangles, 1))
      .setAttribute("position", new BufferAttribute(character.positions, 3))
      .setAttribute("normal", new BufferAttribute(character.normals, 3))
      .setAttribute("uv", new BufferAttribute(uvs ? floats(uvs) : new Float32Array(2 * vertexCount), 2))
      .setAttribute(
        "tint",
        new BufferAttribute(colours ? floats(colours) : new Float32Array(3 * vertexCount).fill(1), 3),
      )
      .setAttribute("difference", new BufferAttribute(shares ?? new Float32Array(vertexCount), 1))
      .setAttribute("rows", this.rows);
    for (const [index, { firstTriangle, triangleCount }] of primitives.entries()) {
      geometry.addGroup(3 * firstTriangle, 3 * triangleCount, index);
    }
    this.tables.morphs.set(character.morphs.entries);
    this.mesh = new Mesh(
      geometry,
      primitives.map((primitive) => this.materialOf(primitive, images)),
    );
    Object.assign(this.mesh, { frustumCulled: false, matrixAutoUpdate: false });
  }

  update({ deformer, view, joint, hidden, staging }: State): void {
    const { character, tables, switches } = this;
    const weights = character.weights[this.figure];
    if (weights !== this.weights) {
      const [own, morphs] = [weights.starts, character.morphs.starts];
      for (let vertex = 0; vertex < character.vertexCount; vertex++) {
        this.rows.setXYZW(vertex, own[vertex], own[vertex + 1], morphs[vertex], morphs[vertex + 1]);
      }
      this.rows.needsUpdate = true;
      tables.influences.set(weights.entries);
    }
    if (deformer !== this.deformer) {
      tables.motions.set(deformer.motions);
      tables.morphWeights.set(deformer.morphWeights.flatMap((weight) => [weight, 0, 0, 0]));
    }
    [this.weights, this.deformer] = [weights, deformer];
    const ofWeights = joint === null ? PAINTS.joints : PAINTS.weight;
    const paints = { textured: PAINTS.own, weights: ofWeights, wireframe: PAINTS.wire, difference: PAINTS.difference };
    switches.paint.value = paints[view];
    switches.picked.value = joint ?? NONE_PICKED;
    switches.isDual.value = deformer.usesDualQuaternions;
    switches.isMorphed.value = deformer.isMorphed;
    this.mesh.material.forEach((material, index) => {
      material.visible = !hidden.has(character.data.mesh.primitives[index].submesh);
      material.wireframe = view === "wireframe";
    });
    this.mesh.matrix.copy(staging.matrix);
    this.mesh.matrixWorldNeedsUpdate = true;
  }

  dispose(): void {
    for (const part of [this.mesh.geometry, ...this.mesh.material, ...Object.values(this.tables)]) part.dispose();
  }

  private materialOf(primitive: PrimitiveData, images: Images): ShaderMaterial {
    const { submeshes, colours } = this.character.data.mesh;
    const map = images.textureOf(primitive);
    const isBlended = primitive.isTranslucent && primitive.cutoff === null;
    const isPlain = !map && !colours && primitive.colour.every((channel) => channel === 1);
    const own = {
      map: { value: map },
      hasMap: { value: map !== null },
      colour: { value: isPlain ? CLAY : primitive.colour },
      cutoff: { value: primitive.isTranslucent ? (primitive.cutoff ?? CUTOFF) : 0 },
      isBlended: { value: isBlended },
      isProp: { value: submeshes[primitive.submesh].skin === null },
    };
    return new ShaderMaterial({
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      uniforms: { ...this.tables, ...this.switches, ...own },
      side: DoubleSide,
      transparent: isBlended,
    });
  }
}
