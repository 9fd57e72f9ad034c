// A module of its own, so that only a Japanese page downloads these.
export { errorsInJapanese } from '#protocol'
