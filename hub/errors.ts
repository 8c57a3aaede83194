import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import * as z from 'zod';

export function createHttpError(
  status: ContentfulStatusCode,
  code: string,
  message: string,
  headers: Record<string, string> = {},
) {
  return new HTTPException(status, { message, res: Response.json({ error: { code, message } }, { status, headers }) });
}

export function parseRequestValue<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw createHttpError(
    400,
    'bad_request',
    `${z.core.toDotPath(issue?.path ?? []) || 'The request'}: ${issue?.message}.`,
  );
}
