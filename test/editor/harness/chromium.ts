import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { requireDebianPackages } from '../../support/machine';

/** A browser that can reach nothing but loopback. */
export function launchChromium() {
  if (!process.env.CHROMIUM) requireDebianPackages('chromium', 'fonts-dejavu-core');
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
}
