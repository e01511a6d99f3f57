/** How long anything is waited for, in milliseconds. It is there to end a hang, so a slow machine must never reach it. */
export const PATIENCE = 600_000;
