type Reader = (path: string) => string | undefined;

function cores(quota: string | undefined, period: string | undefined): number {
  const ratio = Number(quota) / Number(period);
  return ratio > 0 ? ratio : Number.POSITIVE_INFINITY;
}

/**
 * The cores' worth of time that Linux control groups, version 1 or 2, allow this process; Infinity without a quota.
 * A quota on any enclosing group binds too, and inside a container the process's own group is mounted as the root.
 */
export function cpuQuota(read: Reader): number {
  let quota = Number.POSITIVE_INFINITY;
  for (const line of (read('/proc/self/cgroup') ?? '').split('\n')) {
    const [, controllers, path] = /^\d+:([^:]*):(.*)$/.exec(line) ?? [];
    if (path === undefined) continue;
    const folders = path.split('/').filter(Boolean);
    for (let depth = 0; depth <= folders.length; depth++) {
      const file = (...names: string[]): string | undefined =>
        read(['/sys/fs/cgroup', ...names.slice(0, -1), ...folders.slice(0, depth), ...names.slice(-1)].join('/'));
      if (controllers === '') {
        const [time, period] = (file('cpu.max') ?? '').split(' ');
        quota = Math.min(quota, cores(time, period));
      } else if (controllers.split(',').includes('cpu')) {
        // Controllers that are mounted together share a folder, which may or may not have a link for each.
        for (const mount of ['cpu', controllers, 'cpu,cpuacct'])
          quota = Math.min(quota, cores(file(mount, 'cpu.cfs_quota_us'), file(mount, 'cpu.cfs_period_us')));
      }
    }
  }
  return quota;
}
