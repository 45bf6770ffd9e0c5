/** A folder or file as a run sees it. Paths are absolute and real. */
export interface Mount {
  source: string;
  /** Where it appears. Only a barrier with mounts can show it anywhere but at `source`. */
  target: string;
  /** Writes to a `layer` succeed and never reach the source. A barrier without mounts refuses them. */
  access: 'read' | 'write' | 'layer';
  /** The folder that keeps a layer's writes for later runs. Without it they end with the run. */
  keptIn?: string;
  /** Files of a layer that is not kept, by their paths from the source, which the run does not find. */
  without?: string[];
}

/** The servers that a run may reach although it did not start them. */
export interface Services {
  /** An address without a port stands for all its ports. */
  hosts: { ip: string; port?: number }[];
  sockets: string[];
  /** Whether host names may be looked up. */
  dns: boolean;
}

/** What a run may change and reach. Everything else is denied. */
export interface BarrierRules {
  /** A later one lies over an earlier one. */
  mounts: Mount[];
  /** A folder among the writable mounts, where the barrier keeps its own files. */
  scratch: string;
  services: Services;
}

/** A way that the operating system offers to isolate a run. It guards against accidents only. */
export interface Barrier {
  name: string;
  /** Whether a folder can be shown at another path, or under a layer. */
  hasMounts: boolean;
  /** Whether a run that uses no service gets ports of its own. */
  hasOwnNetwork: boolean;
  /** Whether it sees each connection, and so can open one address and report those that it refused. */
  isSupervised: boolean;
  /** The program and arguments to put before a command. */
  prefix(rules: BarrierRules, cwd: string): string[];
}

export const NO_SERVICES: Services = { hosts: [], sockets: [], dns: false };

/** A run that prints this and exits with `SET_UP_STATUS` never started. The supervisor has the same two values. */
export const SET_UP_FAILED = 'The barrier around the replay could not be set up';
export const SET_UP_STATUS = 125;

export const inPlace = (folder: string, access: Mount['access']): Mount => ({
  source: folder,
  target: folder,
  access,
});

export const writableFolders = ({ mounts }: BarrierRules): string[] =>
  mounts.flatMap(({ source, access }) => (access === 'write' ? source : []));

export const isLoopback = (ip: string): boolean => /^(127\.|0\.0\.0\.0$|::1?$)/.test(ip);

export const sharesNetwork = ({ hosts, dns }: Services): boolean => hosts.length > 0 || dns;
