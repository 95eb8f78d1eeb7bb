import type { Question } from "../../tool.ts";

/** A question with more than two answers, which only a terminal can put. The answer's `input` is the key chosen. */
export interface MenuQuestion extends Question {
  menu?: {
    /** Each key's label. */
    keys: Record<string, string>;
    /** Printed as it is, colours included, so it must hold only text that has been made printable. */
    screen: string;
  };
}
