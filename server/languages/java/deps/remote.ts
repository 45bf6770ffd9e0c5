export interface Remote {
  url: string;
  authorization?: string;
}

/** A place that the build tool would look in: one to ask, or the cause why it can't be asked. */
export type MavenRepository = Remote | { cause: string };
