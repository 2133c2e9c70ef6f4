import './recordings.css';
import { useRoute } from '../../ui/route.ts';
import { OpenRecording } from './open-recording.tsx';
import { RecordingList } from './recording-list.tsx';

export function RecordingsPage() {
  const { item } = useRoute();
  return item ? <OpenRecording key={item} id={item} /> : <RecordingList />;
}
