/** Ends a run with the calls, failed calls and bytes of each task. */
export default class CostReporter {
  onTestRunEnd(modules) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const rows = tests.flatMap((test) => {
      const { calls, failed, bytes } = test.meta().cost ?? {};
      return calls ? [[calls, failed, bytes, test.fullName]] : [];
    });
    for (const row of rows.length ? [['Calls', 'Failed', 'Bytes', 'Task'], ...rows] : [])
      console.log(row.map((cell) => String(cell).padStart(7)).join('  '));
  }
}
