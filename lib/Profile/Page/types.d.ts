// The JSON that Formats/Json.cpp and Formats/Html.cpp put into the page.

interface SourceRange { file: string; first_line: number; last_line: number }

interface Run {
  command: string[];
  exit_status: number;
  signal: number | null;
  wall_seconds: number;
  cpu_seconds: number;
  samples: number;
  threads: number;
  processes: number;
  sampler: string;
  cpu: string;
  vector_bits: number;
}

interface Loop {
  id: number;
  parent: number | null;
  source: SourceRange | null;
  function: string;
  symbol: string;
  module: string;
  address: string;
  level: string;
  exclusive_percent: number;
  inclusive_percent: number;
  estimates: string[];
  absent: Record<string, string>;
  nest: number | null;
  generated: boolean;
  assembly: { address: string; text: string; line: number; percent: number }[];
  /** Each figure, by its column's key. */
  [key: string]: unknown;
}

interface GraphNode {
  depth: number;
  kind: string;
  label: string;
  reads: string[];
  writes: string[];
}

interface Nest {
  id: number;
  source: SourceRange | null;
  function: string;
  call_line: number;
  percent: number;
  generated_percent: number;
  remarks: { outcome: string; text: string; fix: string }[];
  guard: string;
  graph: GraphNode[];
}

interface FunctionRow { function: string; module: string; percent: number }

interface ComparedLoop {
  source: SourceRange | null;
  function: string;
  percent: number;
  seconds_before: number | null;
  seconds_after: number | null;
}

interface Profile {
  run: Run;
  notices: string[];
  loops: Loop[];
  nests: Nest[];
  outside_loops: FunctionRow[];
  sources: {
    file: string;
    why_absent: string;
    lines: { line: number; text: string }[];
  }[];
  comparison?: { baseline: Run; loops: ComparedLoop[] };
}

interface Settings {
  threshold: number;
  columns: { key: string; title: string; meaning: string; decimals: number }[];
  /** For each loop, and for each nest. */
  outcomes: string[];
  guards: string[];
}

interface Column<Row> {
  title: string;
  meaning?: string;
  /** The class of its cells. */
  kind: "number" | "name" | "prose";
  /** What it sorts by; null is absent. */
  value(row: Row): number | string | null;
  text?(row: Row): string;
  tip?(row: Row): string;
  hidden?: boolean;
}
