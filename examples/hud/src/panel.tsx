import { Fragment, type ReactElement, type ReactNode, useEffect, useRef } from "react";

/** It shows how often it has rendered, to make the point of selectors visible. */
export function Panel({ id, title, children }: { id: string; title: string; children: ReactNode }): ReactElement {
  const badge = useRef<HTMLElement>(null);
  const renders = useRef(0);
  useEffect(() => {
    if (badge.current) badge.current.textContent = `rendered ${++renders.current}×`;
  });
  return (
    <section className="panel" id={id}>
      <header>
        <h2>{title}</h2>
        <small ref={badge} />
      </header>
      {children}
    </section>
  );
}

export function Figures({ figures }: { figures: Record<string, string | number> }): ReactElement {
  return (
    <dl>
      {Object.entries(figures).map(([label, figure]) => (
        <Fragment key={label}>
          <dt>{label}</dt>
          <dd>{figure.toLocaleString("en")}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
