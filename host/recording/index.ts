export { controlRecording, type RecordingReport } from './agent-recording.ts';
export { Recorder } from './recorder.ts';
export { screenshotsFolder } from './library/retention.ts';
export { Trajectory } from './trajectory.ts';
export { verifyRecording } from './verify.ts';
