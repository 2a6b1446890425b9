/** The part of OpenClaw's plugin API that Airlock uses. Events pass through to the sidecar unread. */
export {};
