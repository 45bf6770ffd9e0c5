import type { SideResult } from '../protocol/replay';

/** How a test that passes on the candidate stands on another state, once all reruns are in. */
export type Standing = SideResult &
  (
    | { kind: 'passes'; /** It failed at first, but only after another test had. */ dragged?: boolean }
    | { kind: 'fails' }
    | { kind: 'new-api'; missing?: string }
    | { kind: 'flaky' }
    | { kind: 'unfair'; /** A clause with the cause and the next step. */ why: string }
  );

export type Standings = Map<string, Standing>;
