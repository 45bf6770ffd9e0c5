const NOT_OUR_OWN =
  /(^|\/)(vendor|vendored|third[_-]?party|node_modules|dist|examples?|_examples|samples?|templates?|bench(es|marks?)?)\/|\.(min\.js|d\.[cm]?ts|pb\.go)$|_pb2(_grpc)?\.py$/;
const GENERATED = /@generated|\bDO NOT EDIT\b|\b(auto-?|automatically )generated\b/i;

/** False for generated and vendored code, samples and benchmarks, which no test is expected to back. */
export function isHandWritten(file: string, text: string): boolean {
  // A Java package may well be called `com.example`.
  return !NOT_OUR_OWN.test(file.replace(/\/main\/java\/.*/, '')) && !GENERATED.test(text.slice(0, 1000));
}
