import type { Tone } from "../wording.ts";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";

const SHAPES = {
  clear: `${RING}M5.3 8.2l1.9 1.9 3.5-3.9`,
  waiting: `${RING}M8 4.8V8l2.1 1.4`,
  blocked: `${RING}M5.3 8h5.4`,
  commit: "M8 5.25a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5ZM1 8h4.25M10.75 8H15",
  lease: "M3.5 7.25h9v6.5h-9ZM5.5 7.25V4.75a2.5 2.5 0 0 1 5 0v2.5",
  arrow: "M2.5 8h11M9.5 4l4 4-4 4",
  comment: "M2.25 3h11.5v8H7.5l-3 2.75V11H2.25Z",
  proof: "M8 1.75l5.25 2v4c0 3-2.1 5.3-5.25 6.5C4.85 13.05 2.75 10.75 2.75 7.75v-4ZM5.8 8l1.6 1.6 2.9-3.2",
  fenced: `${RING}M3.6 12.4l8.8-8.8`,
  flag: "M3.5 14.25V2.25h9l-2 3.25 2 3.25h-9",
  duo: "M5.75 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8ZM10.25 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8Z",
  dot: "M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3Z",
  out: "M5 11l6-6M6 5h5v5",
};

export type IconName = keyof typeof SHAPES;

/** Each state has its own shape as well as its colour. Without a `label` it is decoration. */
export function Icon({ name, tone, label }: { name: IconName; tone?: Tone; label?: string }) {
  return (
    <svg
      class={`icon ${tone ?? ""}`}
      viewBox="0 0 16 16"
      role="img"
      aria-label={label}
      aria-hidden={label ? undefined : "true"}
    >
      <path d={SHAPES[name]} />
    </svg>
  );
}
