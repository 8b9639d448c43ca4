/** What stands in for the page when there is no flow to run. */
import { PageLink } from "../chat/controls";
import { t } from "../shared";
import { searchOf, visit } from "../shared/address";

function DesignLink({ flow, children }: { flow?: string; children: string }) {
  const href = `/design${searchOf({ flow })}`;
  return (
    <PageLink className="bl-button" href={href} follow={() => visit(href)}>
      {children}
    </PageLink>
  );
}

export function NoFlows({ folder }: { folder: string }) {
  return (
    <div className="no-flow stack">
      <h2>{t("There are no flows yet")}</h2>
      <p className="verbatim">{t("Make one on the Design page, or put a .yaml file in {folder}.", { folder })}</p>
      <DesignLink>{t("Design a flow")}</DesignLink>
    </div>
  );
}

export function BrokenFlow({ flow, problem, exists }: { flow: string; problem: string; exists: boolean }) {
  return (
    <div className="no-flow stack">
      <h2>{t("This flow cannot run")}</h2>
      <pre>{problem}</pre>
      <small>
        {t("Threads that are waiting can still be answered: they keep the version that they started with.")}
      </small>
      {exists && <DesignLink flow={flow}>{t("Fix it on the Design page")}</DesignLink>}
    </div>
  );
}
