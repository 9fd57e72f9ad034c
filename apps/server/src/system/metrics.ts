const described = {
  requests_total: ['counter', 'API calls, by route and result.'],
  request_seconds_total: ['counter', 'Time spent on API calls, by route. That of long polls is mostly waiting.'],
  pushes_total: ['counter', 'Pushes that the outbox handled, by outcome. A pending one is tried again.'],
  polls: ['gauge', 'Long polls that are held now.'],
  resident_memory_bytes: ['gauge', 'Resident memory of the process.'],
  cpu_seconds_total: ['counter', 'CPU time of the process.'],
} as const
type Name = keyof typeof described

export interface Metrics {
  /** `labels` is written as Prometheus reads it, and never holds a caller's text. */
  add(name: Name, labels: string, amount?: number): void
  /** In Prometheus's text format. */
  render(): string
}

export function createMetrics(countPolls: () => number): Metrics {
  const series = new Map<Name, Map<string, number>>()
  return {
    add(name, labels, amount = 1) {
      const values = series.get(name) ?? new Map<string, number>()
      series.set(name, values.set(labels, (values.get(labels) ?? 0) + amount))
    },
    render() {
      const { user, system } = process.cpuUsage()
      const readings: Partial<Record<Name, number>> = {
        polls: countPolls(),
        resident_memory_bytes: process.memoryUsage.rss(),
        cpu_seconds_total: (user + system) / 1e6,
      }
      const lines = (Object.keys(described) as Name[]).flatMap((name) => [
        `# HELP nodbell_${name} ${described[name][1]}`,
        `# TYPE nodbell_${name} ${described[name][0]}`,
        ...(name in readings ? [`nodbell_${name} ${readings[name]}`] : []),
        ...[...(series.get(name) ?? [])].map(([labels, value]) => `nodbell_${name}{${labels}} ${value}`),
      ])
      return `${lines.join('\n')}\n`
    },
  }
}
