import path from 'node:path';
import { lazyTable, wordSet } from '../../../../deps/table';

/** Real headers that no toolchain behind the table has, by folder. Model-written, not generated. */
const MORE: Record<string, string> = {
  // C2y, C++26, MSVC, Embedded C, and libraries whose headers could pass for standard ones.
  '': `stdbit.h stdckdint.h stdcountof.h stdmchar.h stddefer.h stdfix.h contracts debugging hazard_pointer hive inplace_vector
    linalg meta rcu simd text_encoding hash_map hash_set allocators xstring xutility xmemory xlocale xiosbase xtree xhash
    stdafx.h stdsoap2.h stdinc.h stdcorelib.h armadillo metal_stdlib`,
  experimental: 'coroutine generator resumable mdspan linalg reflect meta',
  // Solaris, AIX, HP-UX, QNX, Cygwin, Android, Newlib and older Unix.
  sys: `byteorder.h isa_defs.h loadavg.h devpoll.h port.h systeminfo.h processor.h procset.h pset.h lwp.h mnttab.h mntent.h
    mkdev.h stream.h stropts.h dlpi.h ethernet.h feature_tests.h int_types.h systemcfg.h pollset.h vmount.h ldr.h pstat.h
    neutrino.h syspage.h cygwin.h system_properties.h reent.h config.h features.h dirent.h string.h byteswap.h
    acl.h capability.h sdt.h asoundlib.h apparmor.h`,
  // BoringSSL, AWS-LC and LibreSSL.
  openssl: `aead.h base.h base64.h bytestring.h chacha.h cipher.h cpu.h curve25519.h digest.h ec_key.h ex_data.h hkdf.h hrss.h
    is_boringssl.h is_awslc.h mem.h mldsa.h mlkem.h nid.h pkcs8.h poly1305.h pool.h siphash.h slhdsa.h span.h thread.h
    trust_token.h type_check.h arm_arch.h blake2.h ctrdrbg.h service_indicator.h opensslfeatures.h gost.h sm3.h sm4.h
    fips.h fips_rand.h applink.c`,
};

const table = lazyTable('c-headers.json', (stored: Record<string, string>) => {
  const folders = Object.entries({ ...MORE, ...stored });
  return new Map(folders.map(([folder, names]) => [folder, wordSet(`${names} ${MORE[folder] ?? ''}`)]));
});

/** Letter case is ignored, as it is on Windows and macOS. */
export function isKnownHeader(name: string): boolean {
  const { dir, base } = path.posix.parse(name.toLowerCase());
  return table().get(dir)?.has(base) ?? false;
}

/** The known headers in the same folder. */
export function knownBeside(name: string): string[] {
  const { dir } = path.posix.parse(name);
  return [...(table().get(dir) ?? [])].map((base) => path.posix.join(dir, base));
}
