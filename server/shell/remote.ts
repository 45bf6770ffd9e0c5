// Commands that run something in a container or on another machine. It sees the real project there, never the sandbox.
import { textOf, type ShellStep } from './steps';
import { programIndex, programName } from './wrappers';

const ENTERS = [
  // A Makefile often holds the engine's name in a variable, such as $(DOCKER_COMPOSE).
  /^(docker|podman|nerdctl|finch|(docker|podman)-compose|\$\S*(docker|podman|compose)\S*)( \S+)*? (exec|run|--exit-code-from\S*|--abort-on-container-exit)( |$)/i,
  /^(kubectl|oc|devcontainer|lxc|incus|multipass|limactl|distrobox|toolbox|apptainer|singularity|vagrant|ddev|lando|fly|gcloud|heroku)( \S+)*? (exec|run|rsh|ssh|shell|enter)( |$)/,
  /^(ssh|sshpass|wsl|chroot|nsenter) /,
];
const STARTS_SERVICE = /^\S+( \S+)*? run( -\S+)* (-d|--detach)( |$)/;

export function entersAnotherMachine({ argv }: Pick<ShellStep, 'argv'>): boolean {
  const [program, ...args] = argv.slice(programIndex(argv, true));
  const line = [programName(program), ...args].join(' ');
  return ENTERS.some((pattern) => pattern.test(line)) && !STARTS_SERVICE.test(line);
}

export const remoteReason = ({ command }: ShellStep): string =>
  `"${textOf(command)}" runs in a container or on another machine, where it would never see the code from before the change, so nothing was replayed. Run the tests on this machine, or name such a command: probative replay -- COMMAND, or "command" in probative.json.`;
