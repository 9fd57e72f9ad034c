// One module, so that a notification's screen and Home's cards are fetched together.
export { EventScreen } from './event-screen.tsx'
export { Queue } from './queue.tsx'
