// The character's images, and the tables that the shaders read.

import {
  ClampToEdgeWrapping,
  DataTexture,
  FloatType,
  MirroredRepeatWrapping,
  RepeatWrapping,
  RGBAFormat,
  SRGBColorSpace,
  Texture,
} from "three";
import { bytes, type PrimitiveData } from "../data.ts";
import { TABLE_WIDTH } from "./shaders.ts";

const WRAPS = { repeat: RepeatWrapping, clamp: ClampToEdgeWrapping, mirror: MirroredRepeatWrapping };

export class Images {
  private readonly textures = new Map<string, Texture>();

  /** Null for an image that the browser cannot decode. */
  constructor(private readonly bitmaps: (ImageBitmap | null)[] = []) {}

  static async decode(images: string[]): Promise<Images> {
    const options = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;
    const decode = (image: string) => createImageBitmap(new Blob([bytes(image)]), options).catch(() => null);
    return new Images(await Promise.all(images.map(decode)));
  }

  get areAllDecoded(): boolean {
    return !this.bitmaps.includes(null);
  }

  textureOf({ image, wraps }: PrimitiveData): Texture | null {
    const [bitmap, key] = [image === null ? null : this.bitmaps[image], `${image} ${wraps}`];
    if (bitmap && !this.textures.has(key)) {
      const settings = { wrapS: WRAPS[wraps[0]], wrapT: WRAPS[wraps[1]], flipY: false, colorSpace: SRGBColorSpace };
      this.textures.set(key, Object.assign(new Texture(bitmap), settings, { needsUpdate: true }));
    }
    return this.textures.get(key) ?? null;
  }

  dispose(): void {
    for (const texture of this.textures.values()) texture.dispose();
    for (const bitmap of this.bitmaps) bitmap?.close();
  }
}

/** A uniform that holds a list of entries, of four numbers each. */
export class Table {
  value = new DataTexture();
  private numbers = new Float32Array();

  set(numbers: ArrayLike<number>): this {
    if (this.numbers.length < Math.max(1, numbers.length)) {
      const entries = Math.max(1, numbers.length / 4);
      const [width, height] = [Math.min(entries, TABLE_WIDTH), Math.ceil(entries / TABLE_WIDTH)];
      this.dispose();
      this.numbers = new Float32Array(4 * width * height);
      this.value = new DataTexture(this.numbers, width, height, RGBAFormat, FloatType);
    }
    this.numbers.set(numbers);
    this.value.needsUpdate = true;
    return this;
  }

  dispose(): void {
    this.value.dispose();
  }
}
