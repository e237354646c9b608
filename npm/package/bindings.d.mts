export { default } from "generated:bindings";
export * from "generated:bindings";
