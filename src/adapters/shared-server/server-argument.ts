/** The first argument of the program that selects the shared server. It is not a public command. */
export const SERVER_ARGUMENT = '--shared-server';
