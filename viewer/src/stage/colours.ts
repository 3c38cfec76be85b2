// The colours of what is drawn over the character. Each stands on a dark outline, so that it shows on any surface.

export const OUTLINE = "#101216";
export const BONE = "#bfe3ff";
export const HOVERED = "#ffffff";
export const PICKED = "#ffc53d";
export const MOVABLE = "#4fd8c4";
export const MOVED = "#8cf25a";
export const DOUBTFUL = "#ff7a2e";
export const MARK = "#ff33e6";
export const AXES = ["#ff5964", "#6fe05c", "#5aa2ff"];
