import { testRecordedCases } from "../../support/recorded.ts";

testRecordedCases(import.meta.dirname);
