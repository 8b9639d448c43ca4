// Tests lie beside their code and run in Node. One that needs a page begins with `// @vitest-environment happy-dom`.
export default { test: { include: ["src/**/*.test.{ts,tsx}"], pool: "threads", restoreMocks: true, unstubGlobals: true } };
