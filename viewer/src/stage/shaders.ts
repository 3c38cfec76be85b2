// Skinning and shading on the GPU. Weights and morph targets are read from tables, so that a vertex may have any number
// of each; model/skinning.ts is the same on the CPU.

import { MOTION } from "../model/skinning.ts";

export const TABLE_WIDTH = 4096;
/** What colours the surface. */
export const PAINTS = { own: 0, joints: 1, weight: 2, difference: 3, wire: 4 };

const COMMON = /* glsl */ `
uniform int paint;
varying vec3 inView, viewNormal, tone;
varying vec2 place;
varying float amount;
vec3 linear(vec3 colour) { return pow(colour, vec3(2.2)); }
`;

export const VERTEX = /* glsl */ `${COMMON}
uniform highp sampler2D influences, motions, morphs, morphWeights;
uniform bool isDual, isMorphed, isProp;
uniform float picked;
// Where the vertex's weights start and end, and then its morph offsets.
attribute uvec4 rows;
attribute vec3 tint;
attribute float difference;

vec4 entry(highp sampler2D table, uint at) {
  return texelFetch(table, ivec2(at % ${TABLE_WIDTH}u, at / ${TABLE_WIDTH}u), 0);
}

vec3 turned(vec3 way, vec4 turn) { return way + 2.0 * cross(turn.xyz, cross(turn.xyz, way) + turn.w * way); }

// Steps of the golden angle around the hues keep neighbouring joints apart.
vec3 colourOf(float joint) {
  vec3 hue = clamp(abs(mod(6.0 * fract(joint * 0.381966) + vec3(0, 4, 2), 6.0) - 3.0) - 1.0, 0.0, 1.0);
  return linear(mix(vec3(0.15 + 0.17 * mod(floor(joint / 2.0), 3.0)), vec3(0.94), hue));
}

void main() {
  vec3 point = position, way = normal, blend = vec3(0);
  for (uint at = rows.z; isMorphed && at < rows.w; at++) {
    vec4 offset = entry(morphs, at);
    point += offset.xyz * entry(morphWeights, uint(offset.w)).x;
  }
  mat3x4 move = mat3x4(0);
  vec4 real = vec4(0), dual = vec4(0), heaviest = vec4(0);
  amount = 0.0;
  for (uint at = rows.x; at < rows.y; at++) {
    // A mover, its share, its joint and the stored weight.
    vec4 own = entry(influences, at);
    uint first = ${MOTION / 4}u * uint(own.x);
    move += own.y * mat3x4(entry(motions, first), entry(motions, first + 1u), entry(motions, first + 2u));
    if (isDual) {
      vec4 turn = entry(motions, first + 3u);
      if (at == rows.x) heaviest = turn;
      float share = dot(turn, heaviest) < 0.0 ? -own.y : own.y;
      real += share * turn;
      dual += share * entry(motions, first + 4u);
    }
    if (own.z == picked) amount += own.w;
    if (paint == ${PAINTS.joints}) blend += own.y * colourOf(own.z);
  }
  bool isWeighted = rows.x < rows.y;
  if (isWeighted) {
    point = vec4(point, 1) * move;
    way = vec4(way, 0) * move;
  }
  if (isWeighted && isDual) {
    dual /= length(real);
    real = normalize(real);
    point = turned(point, real) + 2.0 * (real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz));
    way = turned(way, real);
  }
  if (paint == ${PAINTS.difference}) amount = difference;
  tone = paint == ${PAINTS.own} ? tint : isWeighted && !isProp ? blend : linear(vec3(0.45));
  place = uv;
  inView = (modelViewMatrix * vec4(point, 1)).xyz;
  way = mat3(modelViewMatrix) * way;
  viewNormal = dot(way, way) > 0.0 ? normalize(way) : way;
  gl_Position = projectionMatrix * vec4(inView, 1);
}`;

export const FRAGMENT = /* glsl */ `${COMMON}
uniform sampler2D map;
uniform vec4 colour;
uniform float cutoff;
uniform bool hasMap, isBlended;

// 0 blue, 0.25 cyan, 0.5 green, 0.75 yellow, 1 red, as in the PNG previews, but pale enough to show the shading.
vec3 ramp(float weight) {
  float step = 4.0 * clamp(weight, 0.0, 1.0);
  return linear(mix(vec3(0.17, 0.22, 0.2), vec3(0.98, 0.92, 0.85), clamp(vec3(step - 2.0, min(step, 4.0 - step), 2.0 - step), 0.0, 1.0)));
}

void main() {
  vec3 facet = normalize(cross(dFdx(inView), dFdy(inView)));
  vec4 base = vec4(paint == ${PAINTS.weight} || paint == ${PAINTS.difference} ? ramp(amount) : tone, 1);
  if (paint == ${PAINTS.own}) {
    base *= hasMap ? colour * texture(map, place) : colour;
    if (base.a < cutoff) discard;
    if (!isBlended) base.a = 1.0;
  }
  // Both sides are drawn, so the normal is taken to the side that shows.
  vec3 way = dot(viewNormal, viewNormal) > 1e-6 ? normalize(viewNormal) : facet;
  if (dot(way, facet) < 0.0) way = -way;
  float light = 0.24 + 0.1 * way.y + 0.68 * max(dot(way, normalize(vec3(0.4, 0.55, 1))), 0.0);
  // A faint rim parts a dark character from the background.
  float rim = 0.07 * pow(1.0 - min(abs(way.z), 1.0), 3.0);
  gl_FragColor = paint == ${PAINTS.wire} ? vec4(linear(vec3(0.5, 0.58, 0.7)), 1) : vec4(base.rgb * light + rim, base.a);
  #include <colorspace_fragment>
}`;
