// By default Gradle prints only the class and location of a test's exception. The message is in its JUnit XML report.
import { unescape as unescapePath } from 'node:querystring';
import { truncateText } from '../../text/index.ts';
import { MAX_DIAGNOSTIC_LINE_LENGTH } from './extract.ts';
import type { DiagnosticProject, LocationResolver } from './location-resolver.ts';

const REPORT_PATTERN = /See the report at: file:\/\/(\S*)\/reports\/tests\/([\w-]+)\/index\.html/g;
const TEST_PATTERN = /^\S.* > (.+) FAILED$/;
const EXCEPTION_PATTERN = /^ {4}([\w.$]+) at ([\w$]+\.\w+):(\d+)$/;
const MAX_FAILURE_COUNT = 50;
const XML_ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

/** Decodes an attribute value to a single line. Character references in it are line ends and tabs. */
const decodeAttribute = (value: string) =>
  value.replace(/&(\w+|#\w+);/g, (_, name: string) => XML_ENTITIES[name] ?? ' ');

function findFailureMessage(xml: string, testName: string): string | undefined {
  for (const [, name = '', message = ''] of xml.matchAll(/<testcase name="([^"]*)"[^<]*<failure message="([^"]*)"/g))
    if (decodeAttribute(name) === testName) return decodeAttribute(message);
  return undefined;
}

/** Adds the message to each line of `lines` that has the form `java.lang.AssertionError at CartTest.java:5`. */
export function addGradleMessages(
  lines: readonly string[],
  output: string,
  project: DiagnosticProject,
  resolver: LocationResolver,
): string[] {
  const resultDirectories = Array.from(
    output.matchAll(REPORT_PATTERN),
    ([, buildDirectory = '', task]) => `${unescapePath(buildDirectory).replace(/^\/(?=\w:)/, '')}/test-results/${task}`,
  );
  let failureCount = 0;
  return lines.map((text, index) => {
    const [, exception, path = '', line] = EXCEPTION_PATTERN.exec(text) ?? [];
    const testName = exception && TEST_PATTERN.exec(lines[index - 1] ?? '')?.[1];
    if (!testName || ++failureCount > MAX_FAILURE_COUNT) return text;
    const sourcePath = resolver.findProjectLocation([{ path }])?.path ?? '';
    const className = /(?:^|\/)(?:java|kotlin|groovy|scala)\/(.+)\.\w+$/.exec(sourcePath)?.[1]?.replaceAll('/', '.');
    const message = resultDirectories
      .map((directory) => findFailureMessage(project.read(`${directory}/TEST-${className}.xml`) ?? '', testName))
      .find(Boolean);
    return message ? `    ${truncateText(message, MAX_DIAGNOSTIC_LINE_LENGTH)} at ${path}:${line}` : text;
  });
}
