import { format } from 'prettier'
import { median, type Comparison } from './measure'

const HEADINGS = ['work', 'program', 'Muster', 'compared with', 'ratio (range)', 'target', 'met']

/** Markdown, laid out as the formatter wants it in docs/performance.md. */
export function table(comparisons: Comparison[]): Promise<string> {
  const lines = [HEADINGS, HEADINGS.map(() => '---'), ...comparisons.map(cells)]
  return format(lines.map((line) => `| ${line.join(' | ')} |`).join('\n'), { parser: 'markdown' })
}

function cells({ work, program, unit, muster, against, reference, target }: Comparison): string[] {
  const ratios = muster.map((figure, round) => figure / (reference[round] ?? NaN))
  const ratio = median(ratios)
  const shown = (figure: number): string =>
    unit ? `${Math.round(figure)} ${unit}${figure === 1 || unit === 'MB' ? '' : 's'}` : duration(figure)
  return [
    work,
    program,
    shown(median(muster)),
    `${against}, ${shown(median(reference))}`,
    `${ratio.toFixed(2)}× (${Math.min(...ratios).toFixed(2)}–${Math.max(...ratios).toFixed(2)})`,
    ...(target === null ? ['', ''] : [`≤ ${target}×`, ratio <= target ? 'yes' : '**no**']),
  ]
}

function duration(ms: number): string {
  return ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms < 100 ? 1 : 0)} ms`
}
