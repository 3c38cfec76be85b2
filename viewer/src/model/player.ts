// Runs the clock of a pose and of its springs.

import type { Pose } from "./pose.ts";
import { type Springs, STEP_SECONDS } from "./springs.ts";

/** A slow frame or a hidden tab takes no more than this off the clip. */
const LONGEST_FRAME_SECONDS = 0.25;
/** How long springs swing on after a joint is turned. */
const SETTLING_SECONDS = 3;

export class Player {
  isPlaying = false;
  usesSprings = true;
  private settling = 0;
  /** Time that has passed, and is less than a step of the springs. */
  private owed = 0;

  /** `anchor` is the node with which the whole body goes. */
  constructor(
    private readonly pose: Pose,
    private readonly springs: Springs,
    private readonly anchor: number | null,
  ) {}

  get isRunning(): boolean {
    return this.isPlaying || this.settling > 0;
  }

  private get swings(): boolean {
    return this.usesSprings && !this.springs.isEmpty;
  }

  /** Lets the springs follow a change of the pose. */
  stir(): void {
    if (this.swings) this.settling = SETTLING_SECONDS;
  }

  /** Leaves the pose as the file has it. */
  still(): void {
    this.settling = 0;
    this.springs.reset();
  }

  advance(seconds: number): void {
    const passed = Math.min(seconds, LONGEST_FRAME_SECONDS);
    this.settling -= passed;
    if (!this.swings) {
      if (this.isPlaying) this.pose.time = (this.pose.time + passed) % this.pose.duration;
      return;
    }
    // Rounding to the nearest step keeps frames of about one step from taking none and two by turns.
    for (this.owed += passed; this.owed > STEP_SECONDS / 2; this.owed -= STEP_SECONDS) this.step();
  }

  private step(): void {
    const { pose, springs, anchor } = this;
    const time = pose.time + (this.isPlaying ? STEP_SECONDS : 0);
    const loops = this.isPlaying && time >= pose.duration;
    if (loops && anchor !== null) {
      pose.update(pose.duration);
      springs.carryOver(anchor, () => pose.update(0));
    }
    pose.update(loops ? time % pose.duration : time);
    springs.apply(true);
  }
}
