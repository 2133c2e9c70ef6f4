import {
  Activity,
  Clapperboard,
  GraduationCap,
  Network,
  Plug,
  ScrollText,
  Settings,
  ShieldCheck,
  ScanSearch,
  Workflow,
  type LucideIcon,
} from 'lucide-react';
import type { ComponentType } from 'react';
import type { ConsoleState } from '../../host/contract/index.ts';
import { AccessPage } from './access/access-page.tsx';
import { AuditPage } from './audit/audit-page.tsx';
import { ConnectPage } from './connect/connect-page.tsx';
import { FleetPage } from './fleet/fleet-page.tsx';
import { InspectorPage } from './inspector/inspector-page.tsx';
import { LivePage } from './live/live-page.tsx';
import { RecordingsPage } from './recordings/recordings-page.tsx';
import { SettingsPage } from './settings/settings-page.tsx';
import { TeachPage } from './teach/teach-page.tsx';
import { WorkflowsPage } from './workflows/workflows-page.tsx';

export interface Page {
  id: string;
  title: string;
  icon: LucideIcon;
  Component: ComponentType;
  /** Whether something on the page waits for the operator. */
  needsAttention?(state: ConsoleState): boolean;
}

const policyWaits = ({ policy }: ConsoleState) => Boolean(policy.problem ?? policy.waiting);
const isTeaching = ({ lesson }: ConsoleState) => lesson?.status === 'listening';

/** In the order of the sidebar. Alt+1, Alt+2 and so on open them. */
export const pages: [Page, ...Page[]] = [
  { id: 'live', title: 'Live', icon: Activity, Component: LivePage },
  { id: 'access', title: 'Access', icon: ShieldCheck, Component: AccessPage, needsAttention: policyWaits },
  { id: 'recordings', title: 'Recordings', icon: Clapperboard, Component: RecordingsPage },
  { id: 'workflows', title: 'Workflows', icon: Workflow, Component: WorkflowsPage },
  { id: 'teach', title: 'Teach', icon: GraduationCap, Component: TeachPage, needsAttention: isTeaching },
  { id: 'inspector', title: 'Inspector', icon: ScanSearch, Component: InspectorPage },
  { id: 'fleet', title: 'Fleet', icon: Network, Component: FleetPage },
  { id: 'audit', title: 'Audit', icon: ScrollText, Component: AuditPage },
  { id: 'connect', title: 'Connect', icon: Plug, Component: ConnectPage },
  { id: 'settings', title: 'Settings', icon: Settings, Component: SettingsPage },
];
