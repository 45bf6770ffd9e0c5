/** One link of the chain, as `doctor` found it. */
export interface Diagnosis {
  topic: string;
  /** A `warning` costs a feature. A `fault` stops the main job. */
  state: 'ok' | 'warning' | 'fault';
  text: string;
  /** What to do about it. */
  remedy?: string;
}
