import './teach.css';
import { create } from 'zustand';
import { useHost } from '../../host/store.ts';
import { LessonSetup } from './lesson-setup.tsx';
import { OpenLesson } from './open-lesson.tsx';

/** The lesson that has been made into a workflow here, or put aside. */
const useClosed = create<{ id?: string }>(() => ({}));

export function TeachPage() {
  const lesson = useHost((state) => state.lesson);
  const closed = useClosed(({ id }) => id);
  if (!lesson || lesson.id === closed) return <LessonSetup />;
  return <OpenLesson lesson={lesson} onClose={() => useClosed.setState({ id: lesson.id })} />;
}
