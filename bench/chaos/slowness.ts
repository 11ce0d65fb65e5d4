const PROBE_MS = 500;

/** 1 on a quiet machine; 4 where a process gets a quarter of a core. */
export function slowness(): number {
  const [start, before] = [performance.now(), process.cpuUsage()];
  while (performance.now() - start < PROBE_MS);
  const { user, system } = process.cpuUsage(before);
  return Math.max(1, Math.round((performance.now() - start) / ((user + system) / 1000)));
}
