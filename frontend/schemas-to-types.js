// The second half of scripts/api_types.py: reads {name: JSON schema}, and writes {name: TypeScript}.
import process from "node:process";
import { json } from "node:stream/consumers";
import { compile } from "json-schema-to-typescript";

const options = { additionalProperties: false, bannerComment: "", style: { printWidth: 120 } };
const types = {};
for (const [name, schema] of Object.entries(await json(process.stdin))) types[name] = await compile(schema, name, options);
process.stdout.write(JSON.stringify(types));
