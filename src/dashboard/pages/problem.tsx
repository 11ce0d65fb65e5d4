import { useHref } from "../frame.ts";
import { Layout } from "../parts/layout.tsx";

export function ProblemPage({ title, detail }: { title: string; detail: string }) {
  return (
    <Layout title={title}>
      <div class="card">
        <h1>{title}</h1>
        <p>{detail}</p>
        <a class="button" href={useHref("/")}>
          Back to the board
        </a>
      </div>
    </Layout>
  );
}
