/** A reporter that fails a CI run in which any test was skipped. */
export default class NoSkipsReporter {
  onTestRunEnd(modules) {
    const skipped = modules.flatMap((module) => [...module.children.allTests('skipped')]);
    if (!process.env.CI || skipped.length === 0) return;
    console.error(`Skipped tests fail CI:\n${skipped.map((test) => test.fullName).join('\n')}`);
    process.exitCode = 1;
  }
}
