import { z } from 'zod';

export const target = {
  windowTitle: z.string().optional().describe('Part of the title, in any letter case'),
  processId: z.int().min(1).optional(),
  nativeWindowHandle: z.int().min(1).optional(),
  activate: z.boolean().default(false).describe('Restore and raise the window first'),
};

export const view = {
  viewMode: z.enum(['control', 'content', 'raw']).default('control'),
  includeOffscreen: z.boolean().default(false),
};

export const point = {
  elementId: z.string().optional(),
  x: z.int().optional().describe('Screen pixels'),
  y: z.int().optional(),
};

export const scope = { scope: z.enum(['active_window', 'desktop']).default('active_window') };
export const button = z.enum(['left', 'right', 'middle']).default('left');
export const detailLevel = z.enum(['compact', 'full']).default('compact');

export const between = (min: number, max: number, usual: number) => z.int().min(min).max(max).default(usual);

type ArgumentsOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;
export type TargetArguments = Partial<ArgumentsOf<typeof target>>;
export type ViewArguments = ArgumentsOf<typeof view>;
export type PointArguments = ArgumentsOf<typeof point>;
export type ScopeArguments = ArgumentsOf<typeof scope>;
