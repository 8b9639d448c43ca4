// Written by scripts/api_types.py from runtime/branchline/ui/shell/routes.py. Do not edit.
import { client } from "../shared/api";

export interface Routes {
  get: {
    "/shell/words": {
      request: WordsRequest;
      result: {
        [k: string]: string;
      };
    };
  };
  post: object;
}
export interface WordsRequest {
  language: string;
}

export const { get, post, url, beacon } = client<Routes>();
