import "toolgate/inspector/styles.css";

export { Inspector as default } from "toolgate/inspector";
