// Draws the meshes and the floor with WebGL.

import { Scene, WebGLRenderer } from "three";
import type { State } from "../state.ts";
import { Floor } from "./floor.ts";
import { Surface } from "./surface.ts";
import { Images } from "./textures.ts";
import type { Viewport } from "./viewport.ts";

export class Picture {
  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly floor = new Floor();
  private images = new Images();
  private surfaces: Surface[] = [];
  /** Kept until their successors are drawn, so that the shaders are not compiled again. */
  private retired: { dispose(): void }[] = [];

  constructor(
    context: WebGL2RenderingContext,
    private readonly viewport: Viewport,
    private readonly state: State,
  ) {
    this.renderer = new WebGLRenderer({ canvas: viewport.canvas, context });
    this.renderer.setClearColor(0, 0);
    this.renderer.setScissorTest(true);
    this.floor.mesh.renderOrder = -1;
    this.scene.add(this.floor.mesh);
  }

  /** Takes the state's new character. Without `images`, the earlier ones stay. */
  load(images: Images | null): void {
    const { character } = this.state;
    this.retired.push(...this.surfaces, ...(images ? [this.images] : []));
    this.images = images ?? this.images;
    for (const { mesh } of this.surfaces) mesh.removeFromParent();
    this.surfaces = character.weights.map((_, figure) => new Surface(character, figure, this.images));
    this.scene.add(...this.surfaces.map(({ mesh }) => mesh));
  }

  draw(): void {
    const { renderer, state, surfaces } = this;
    const { canvas, camera, width, height } = this.viewport;
    const wanted = [canvas.clientWidth, height].map((side) => Math.floor(side * devicePixelRatio));
    if (canvas.width !== wanted[0] || canvas.height !== wanted[1]) {
      renderer.setDrawingBufferSize(canvas.clientWidth, height, devicePixelRatio);
    }
    this.floor.follow(state.staging.travel);
    surfaces.forEach((surface, figure) => {
      surface.update(state);
      for (const other of surfaces) other.mesh.visible = other === surface;
      renderer.setViewport(figure * width, 0, width, height);
      renderer.setScissor(figure * width, 0, width, height);
      renderer.render(this.scene, camera.lens);
    });
    for (const part of this.retired.splice(0)) part.dispose();
  }
}
